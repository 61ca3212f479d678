"""The verdict on a model beside its baseline: first its quality, then its shortcuts and biases."""
