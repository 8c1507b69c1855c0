"""Binding and fusion in the McGurk effect, after Lindborg and Andersen (2021)."""
