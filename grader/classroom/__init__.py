"""Grade a whole class: read the download, keep the results, and write what staff hand on."""
