"""How models run: batches, devices, precision and CPU kernels."""
