"""What every part needs: the axes, errors, folders, keys and small files."""
