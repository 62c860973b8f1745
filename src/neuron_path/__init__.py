"""The plumbing, drawing and checking under the Neuron Learning Path's notebooks."""
