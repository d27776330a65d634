"""What a development server and a framework tell us."""
