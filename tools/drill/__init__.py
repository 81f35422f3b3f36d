"""The crash drill: `make drill`. docs/guarantees.md says what it does and what it found."""
