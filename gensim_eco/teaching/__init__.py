"""Teaching ECO vectors with another encoder. `distill` is its public face."""
