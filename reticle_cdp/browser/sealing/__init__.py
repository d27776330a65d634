"""A context from which no write reaches the server: an interceptor that decides, and a proxy that makes sure."""
