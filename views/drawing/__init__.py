"""Still pictures, and the colours and shapes that they share with replays."""
