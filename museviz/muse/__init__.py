"""MUSE-RNN (Das, Pratama, Savitri and Zhang, ICDM 2019). Start reading at `equations`."""
