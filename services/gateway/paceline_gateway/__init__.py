"""HTTP: keys, validation and routes. It has no database and no provider key."""
