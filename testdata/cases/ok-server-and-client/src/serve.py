import os, socket
s = socket.socket(socket.AF_UNIX); s.bind('s0'); s.listen(); os.rename('s0', 'sock')
print('up', flush=True)
s.accept()[0].send(b'42')
