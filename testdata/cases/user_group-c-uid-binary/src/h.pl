binmode STDOUT;

my $owner = $<;

print pack('a4 V a4', 'HEAD', $owner, 'TAIL');
