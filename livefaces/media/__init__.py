"""Files, cameras, streams and photos in, as timed frames."""
