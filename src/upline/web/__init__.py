"""The workbench: the whole job in a browser, as thin pages over `Case`."""
