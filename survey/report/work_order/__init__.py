"""What the crew and the customer get."""
