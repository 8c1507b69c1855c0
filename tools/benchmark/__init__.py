"""The speed of avtts beside its peers. A section is a function from a `Bench` to its `Row`s."""
