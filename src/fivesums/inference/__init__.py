"""From moments (size, means and centred sums) to results."""
