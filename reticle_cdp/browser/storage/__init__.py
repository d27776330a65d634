"""Cookies and web storage."""
