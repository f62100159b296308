"""From a camera to looks, and from there to the server."""
