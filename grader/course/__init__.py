"""A course as the engine sees it: its settings, its index, and where its banks come from."""
