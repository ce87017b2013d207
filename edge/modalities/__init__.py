"""A folder for each kind of evidence about the person. `table` lists the signals."""
