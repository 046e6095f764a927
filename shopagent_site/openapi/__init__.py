"""The API's description. Only `views` is loaded at start-up, and the rest at the first request."""
