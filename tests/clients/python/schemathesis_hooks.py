"""What schemathesis must be told about the API."""

import schemathesis


@schemathesis.serializer("application/x-ndjson")
def lines(_context, value):
    """The document describes the body as one string."""
    return value if isinstance(value, bytes) else str(value).encode(errors="surrogatepass")
