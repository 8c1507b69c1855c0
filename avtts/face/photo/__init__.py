"""A face that is animated from one photo."""
