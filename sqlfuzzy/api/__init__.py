"""The public functions, and `Run`. The package `sqlfuzzy` exports them."""
