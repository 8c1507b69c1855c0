"""Local servers and their pages. These need the `serve` extra."""

import mimetypes

# Windows takes these from its registry, where other programs may have set them to text/plain.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")
