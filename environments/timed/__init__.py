"""Any world on a SimPy clock."""
