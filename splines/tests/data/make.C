// Writes this folder's ROOT files: root -b -q -l make.C (ROOT 6.40.04).
// The tests know every knot from `knot`.

const int events = 40;
const double xs[] = {-2, -1, 0, 1, 3};

double knot(int spline, int parameter, double x) {
  return 1 + x * (0.01 * spline - 0.1 * parameter) + 0.02 * x * x;
}

TGraph graph(int spline, int parameter) {
  TGraph made;
  for (double x : xs) made.AddPoint(x, knot(spline, parameter, x));
  return made;
}

bool responds(int event, int parameter) { return (event + parameter) % 3 != 0; }

// Branches of TClonesArray. Without `flush`, the last baskets stay inside the tree's own record.
void arrays(const char *name, int compression, TString type, bool flush = true, int split = 0,
            const char *folder = nullptr) {
  TFile file(name, "RECREATE", "", compression);
  if (folder) file.mkdir(folder), file.cd(folder);
  auto tree = new TTree("sample_sum", "");
  TClonesArray *cells[2] = {new TClonesArray(type), new TClonesArray(type)};
  int event;
  tree->Branch("number", &event);
  tree->Branch("a", "TClonesArray", &cells[0], 4000, split);
  tree->Branch("b", "TClonesArray", &cells[1], 4000, split);
  for (event = 0; event < events; event++) {
    for (int p = 0; p < 2; p++) {
      cells[p]->Delete();
      TGraph points = graph(event, p);
      if (type == "TNamed") new ((*cells[p])[0]) TNamed("", "");
      else if (responds(event, p) && type == "TGraph") new ((*cells[p])[0]) TGraph(points);
      else if (responds(event, p)) new ((*cells[p])[0]) TSpline3("", &points);
      else if (type == "TGraph" && p == 0) new ((*cells[p])[0]) TGraph(1);
    }
    tree->Fill();
    if (event == events / 2) tree->Write();  // An older cycle, which a reader must pass over.
  }
  if (flush) tree->Write();
  else tree->AutoSave("SaveSelf");
  if (compression == 0) file.SetCompressionLevel(9);
}

// Branches that hold a TGraph itself.
void bare(const char *name) {
  TFile file(name, "RECREATE");
  auto tree = new TTree("responses", "");
  TGraph *cells[2] = {new TGraph, new TGraph};
  tree->Branch("a", "TGraph", &cells[0], 4000, 0);
  tree->Branch("b", "TGraph", &cells[1], 4000, -1);
  for (int event = 0; event < events; event++) {
    for (int p = 0; p < 2; p++) *cells[p] = responds(event, p) ? graph(event, p) : TGraph();
    tree->Fill();
  }
  tree->Write();
}

// Three bins by one, of which the middle spline is flat.
void binned(const char *name) {
  TFile file(name, "RECREATE");
  TH2F("dev_tmp_0_0", "", 3, 0, 3, 1, 0, 1).Write();
  for (int bin = 0; bin < 3; bin++) {
    TGraph points = graph(bin, 0);
    if (bin == 1) for (int i = 0; i < points.GetN(); i++) points.SetPointY(i, 1 + 1e-6 * i);
    TSpline3("", &points).Write(Form("dev_my_dial_qe_sp_%d_0", bin));
  }
}

// The trees of MaCh3's saved monolith, for three events and three parameters, the second unused.
// Event 0 has 1 + v^2 and 1 + v, event 1 nothing, and event 2 has 1 + 2 v for the last parameter.
void monolith(const char *name) {
  TFile file(name, "RECREATE", "", 0);
  unsigned events = 3, none = 0, span;
  int pitch = 3, points;
  auto settings = new TTree("Settings", "");
  settings->Branch("NEvents", &events);
  settings->Branch("_max_knots", &pitch);
  settings->Branch("NTF1_valid", &none);
  settings->Fill();

  std::vector<float> x = {-1, 0, 1, 1, 1, 1, 0, 1, 1};
  std::vector<float> many = {2, -2, 1, 0, 1, 0, 1, 0, 2, NAN, NAN, NAN,
                             1, 1, 0, 0, 2, NAN, NAN, NAN, 1, 2, 0, 0, 3, NAN, NAN, NAN};
  std::vector<unsigned> firsts = {0, 3, 5};
  std::vector<short> owners = {0, 2, 2};
  auto splines = new TTree("SplineTree", "");
  splines->Branch("coeff_x", &x);
  splines->Branch("coeff_many", &many);
  splines->Branch("nKnots_arr", &firsts);
  splines->Branch("paramNo_arr", &owners);
  splines->Fill();

  auto spans = new TTree("EventInfo", "");
  spans->Branch("cpu_nParamPerEvent", &span);
  for (unsigned value : {2, 0, 0, 2, 1, 2}) span = value, spans->Fill();
  auto knots = new TTree("FastSplineInfoTree", "");
  knots->Branch("nPts", &points);
  for (int value : {3, -999, 2}) points = value, knots->Fill();
  file.Write();
  file.SetCompressionLevel(9);  // For the list of classes, which is most of a small file.
}

// The trees of MaCh3's flattened binned file, for one parameter, one mode and three bins, of which
// the middle one is flat. In channel c, bin b has the line 1 + (1 + b + 10 c) v.
void flattened(const char *name) {
  TFile file(name, "RECREATE", "", 0);
  TMacro model("ParameterHandler", "");
  model.AddLine("Systematics:");
  model.AddLine("- Systematic: {Names: {FancyName: far_dial}, Type: Spline, SampleNames: [far]}");
  model.AddLine("- Systematic: {Names: {FancyName: dial}, Type: Spline, SampleNames: [near],\n"
                "    SplineInformation: {SplineName: my_dial, Mode: [0]}}");
  model.Write();
  std::vector<std::string> names = {"near"}, titles = {"muons"};
  auto settings = new TTree("Settings", "");
  settings->Branch("SampleNames", &names);
  settings->Branch("SampleTitles", &titles);

  int index[7] = {}, value = 0, at[3] = {};
  std::vector<double> x, many;
  std::vector<int> firsts;
  auto indices = new TTree("IndexVec", ""), axes = new TTree("SplineBinningTree", "");
  auto modes = new TTree("SplineModeTree", "");
  for (int d = 0; d < 7; d++) indices->Branch(Form("dim%d", d + 1), &index[d]);
  for (int d = 0; d < 3; d++)
    for (auto tree : {axes, modes}) tree->Branch(Form("%c", 'i' + d), &at[d]);
  for (auto tree : {indices, modes}) tree->Branch("value", &value);
  modes->Fill();
  TAxis all[] = {{3, 0, 3}, {1, 0, 1}, {1, -1e15, 1e15}}, *axis = all;
  axes->Branch("axis", "TAxis", &axis);
  for (int channel = 0; channel < 2; channel++) {
    at[1] = index[1] = channel;
    for (at[2] = 0; at[2] < 3; at[2]++) axis = all + at[2], axes->Fill();
    for (index[4] = 0; index[4] < 3; index[4]++, value++) {
      double slope = 1 + index[4] + 10 * channel;
      firsts.push_back(x.size());
      indices->Fill();
      if (index[4] == 1) continue;
      x.insert(x.end(), {0, 1});
      many.insert(many.end(), {1, slope, 0, 0, 1 + slope, 0, 0, 0});
    }
  }
  int knots = x.size();
  settings->Branch("CoeffIndex", &knots);
  settings->Fill();
  bool flat[] = {0, 1, 0, 0, 1, 0};
  auto arrays = new TTree("MonolithTree", "");
  arrays->Branch("manycoeff", many.data(), "manycoeff[32]/D");
  arrays->Branch("isflatarray", flat, "isflatarray[6]/O");
  arrays->Branch("coeffindexvec", &firsts);
  arrays->Branch("xcoeff", x.data(), "xcoeff[8]/D");
  arrays->Fill();
  file.Write();
  file.SetCompressionLevel(9);
}

void make() {
  flattened("flattened.root");
  arrays("split.root", 101, "TGraph", true, 99);
  arrays("split_tspline3.root", 101, "TSpline3", true, 99);
  arrays("nested.root", 101, "TGraph", true, 0, "near/syst");
  monolith("monolith.root");
  arrays("plain.root", 0, "TGraph");
  arrays("zlib.root", 101, "TGraph");
  arrays("lzma.root", 201, "TGraph");
  arrays("lz4.root", 404, "TGraph");
  arrays("zstd.root", 505, "TGraph");
  arrays("unflushed.root", 101, "TGraph", false);
  arrays("tspline3.root", 101, "TSpline3");
  arrays("tnamed.root", 101, "TNamed");
  bare("bare.root");
  binned("binned.root");
}
