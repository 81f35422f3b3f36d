"""What Visto serves: the widget, the visitor socket, the staff API and the inbox."""
