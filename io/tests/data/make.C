// Writes trees.root: root -b -q -l make.C (ROOT 6.40.00).

void make() {
  TFile file("trees.root", "RECREATE");
  TNtuple other("other", "", "a");
  other.Write();
  file.mkdir("folder")->cd();
  TTree tree("tree", "");
  ULong64_t id;
  Char_t small;
  float x, list[2] = {};
  bool odd;
  char name[3];
  tree.Branch("list", list, "list[2]/F");
  tree.Branch("id", &id, "id/l");
  tree.Branch("small", &small, "small/B");
  tree.Branch("x", &x, "x/F");
  tree.Branch("odd", &odd, "odd/O");
  tree.Branch("name", name, "name/C");
  for (int row = 0; row < 24; row++) {
    id = ~0ULL - row, small = -row, x = row / 4.0, odd = row % 2;
    strcpy(name, "ab");
    name[row % 3] = 0;
    tree.Fill();
    if (row == 9 || row == 15) tree.FlushBaskets();
  }
  // Unlike Write, this leaves the last rows within the tree's own record.
  tree.AutoSave();
}
