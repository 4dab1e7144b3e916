"""The page and the HTTP API. Only `listener` can be imported without the `web` extra."""
