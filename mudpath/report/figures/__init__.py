"""What every analysis draws its figures with."""
