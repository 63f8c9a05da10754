"""The overview of a big thread: its strands, its digest and the threads related to it.

Each is worked out from the thread as it now stands, and never stored. So every replica gives the
same one, and a kill leaves nothing behind.
"""
