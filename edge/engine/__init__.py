"""The pure core: events in, messages and jobs out."""
