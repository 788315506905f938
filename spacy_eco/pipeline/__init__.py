"""What the components put on a Doc, and how a Doc finds its model."""
