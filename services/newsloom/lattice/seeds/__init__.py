"""From the words that a user typed to the articles that hold them."""
