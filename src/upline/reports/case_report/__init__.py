"""The case report: one printable page and one workbook, both written from the same `Contents`."""
