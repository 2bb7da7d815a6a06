use strict;
my $started = time;
my %code;
my $n = 0;
$code{$_} = $n++ for qw(add sub mul div jump call ret push pop load store halt);
for my $name (sort keys %code) {
    print "#define OP_\U$name\E $code{$name}\n";
}
print "static const char *names[] = {\n";
for my $name (keys %code) {
    print "    [$code{$name}] = \"$name\",\n";
}
print "};\n";
warn "took ", time - $started, " s\n";
