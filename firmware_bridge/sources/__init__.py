"""A folder for each kind of device."""
