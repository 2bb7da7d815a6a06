my %opt = (list => [1, 2]);
print "widget\n";


print "list=$opt{list}\n";
