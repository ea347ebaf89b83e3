"""A course as the engine sees it: its settings, its outline, and where its banks come from."""
