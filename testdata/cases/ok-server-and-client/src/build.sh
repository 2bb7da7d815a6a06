#!/bin/sh
set -e; mkdir -p out
/usr/bin/python3 serve.py >> server.log &
until [ -S sock ]; do sleep 0.05; done
timeout 20 /usr/bin/python3 -c "import socket; s = socket.socket(socket.AF_UNIX); s.connect('sock'); print(s.recv(9).decode())" >> out/answer
wait; rm sock server.log
