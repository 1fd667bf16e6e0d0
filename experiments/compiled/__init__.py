"""Episodes as compiled loops over tables. A seed gives the same result here as in plain Python."""
