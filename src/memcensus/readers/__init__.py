"""File and database formats, which any source may use. No reader knows a memory system."""
