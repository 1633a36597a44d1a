"""Statistics on arrays, shared by the analyses."""
