"""Order files: from a spreadsheet's bytes to records. Nothing here touches the database."""
