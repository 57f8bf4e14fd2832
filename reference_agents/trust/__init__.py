"""Our agent `trust`, which finds out how far to trust its teacher."""
