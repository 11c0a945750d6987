"""`sparring view`: what its pages read and start. `reader` serves Browse, `try_form` Try, and `viewer` both."""
