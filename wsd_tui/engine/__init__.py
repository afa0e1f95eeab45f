"""The queue, the trainer, the audit and stopping advice."""
