"""The server of `avtts serve`: speech over HTTP, and the pages that speak and record."""
