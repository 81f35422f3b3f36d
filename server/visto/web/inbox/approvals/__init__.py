"""The Approvals page, the page of one request, and the card that other pages reuse."""
