"""MUSE-RNN (Das, Pratama, Savitri and Zhang, ICDM 2019) in NumPy alone. Start reading at `algorithm`."""
