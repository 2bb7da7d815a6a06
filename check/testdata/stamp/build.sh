umask 022
echo "built on $(uname -r)" > stamp
