"""What is fetched from the browser about requests."""
