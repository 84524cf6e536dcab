"""Test suites that an adapter's author subclasses."""
